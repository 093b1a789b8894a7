"""The words and small types that every stage of the engine shares."""
