"""The dual-policy agent, after Cai, Liao & Carin (2009). See docs/reference/agents.md."""
