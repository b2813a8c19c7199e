mod actions;
mod guard;
