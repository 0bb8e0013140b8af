"""The application: it starts Qt, builds the window from the features and joins them."""
