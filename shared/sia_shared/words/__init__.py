"""What is known of words: WordNet, concepts' IRIs, and the concept space."""
