"""ACT-R 4's goal stack, expected gain and credit assignment. ACT-R 7 has none of them."""
