"""All that happens to a run: an agent is trained, judged and audited, and its rules are induced."""
