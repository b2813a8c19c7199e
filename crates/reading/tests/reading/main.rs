mod bans;
mod clash;
mod classifier;
