"""The look of every chart, in Matplotlib, for both the page and the notebook."""
