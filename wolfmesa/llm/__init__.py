"""Agents that plan or decide through a language model. Only `endpoint` imports the SDK."""
