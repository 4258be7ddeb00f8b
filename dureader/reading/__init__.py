"""The networks that read passages, and the folder that a model is saved in."""
