"""A module a page. Each turns a view into named parts, which the script of the same name draws."""
