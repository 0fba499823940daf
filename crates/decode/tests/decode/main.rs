//! The methods, against scripted models.

mod babble;
mod plain;
mod reproduce;
mod reverse;
mod script;
