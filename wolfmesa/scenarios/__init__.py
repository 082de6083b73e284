"""A scenario is a market, its attackers and its test for collapse."""
