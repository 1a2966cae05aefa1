"""The trusted side: it holds the answers, compares and scores."""
