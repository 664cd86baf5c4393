"""What SIA is about: annotations, taxonomies, descriptors and their vectors."""
