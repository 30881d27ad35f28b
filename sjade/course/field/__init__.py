"""The lessons on the field as a whole: a file for each, with its panel and its figures."""
