"""Societies without a market, as plain Mesa models that the runner takes like anyone's."""
