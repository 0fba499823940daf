//! The methods, against scripted models.

mod babble;
mod bases;
mod plain;
mod reproduce;
mod reverse;
mod script;
