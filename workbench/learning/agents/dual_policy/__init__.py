"""The dual-policy agent, after Cai, Liao & Carin (2009). docs/dual-policy.md has the equations."""
