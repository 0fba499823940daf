import { readFileSync } from "node:fs";
import path from "node:path";

import { DIST, type Site } from "./site";

/** Has `listener` see each call of a browser's method, and change its arguments, before the browser does. */
export type Intercept = (
  type: string,
  method: string,
  listener: (target: unknown, parameters: unknown[]) => void,
) => void;

const intercept: Intercept = (type, method, listener) => {
  const { prototype } = Reflect.get(self, type) as { prototype: Record<string, (...all: unknown[]) => unknown> };
  const original = prototype[method];
  prototype[method] = function (...parameters) {
    listener(this, parameters);
    return original.apply(this, parameters);
  };
};

/** Runs `script` in each worker before the engine starts. It is sent as text, so it can use nothing around it. */
export function inWorkers(site: Site, script: (intercept: Intercept) => void): void {
  site.host.fault = (request, response) => {
    const file = /engine\/.*worker\.js/.exec(request.url ?? "")?.[0];
    if (file === undefined) return false;
    response.writeHead(200, { "Content-Type": "text/javascript" });
    response.end(`(${script.toString()})(${intercept.toString()});\n${readFileSync(path.join(DIST, file), "utf8")}`);
    return true;
  };
}
