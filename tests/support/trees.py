"""The paper's discriminator, as arguments of the xgboost package."""

TREES = {"n_estimators": 10, "max_depth": 2, "learning_rate": 0.1, "base_score": 0.5}
TREES |= {"gamma": 5, "min_child_weight": 5, "reg_lambda": 5}
