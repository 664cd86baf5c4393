"""Works out what a change does to the examples and concepts of a collection. Stores nothing."""
