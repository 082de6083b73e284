"""Defences: what a platform or an exchange could do, seeing only what it could see."""
