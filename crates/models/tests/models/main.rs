mod embedder;
mod providers;
