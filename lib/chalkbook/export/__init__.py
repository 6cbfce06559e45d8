"""The book in other forms: slides, a PDF, notebooks and problem sheets."""
