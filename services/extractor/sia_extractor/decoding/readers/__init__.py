"""One module for each family of formats. Each has `open_page(file, wanted)`."""
