"""One module for each published data set that the presets are measured on."""
