# Native ridge and logistic regression.
