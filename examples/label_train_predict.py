"""Label, train and predict, on ten intents of Banking77 (Casanueva et al., 2020).

    ./run exec python examples/label_train_predict.py train.csv test.csv

The files are in banking_data/ of the repository PolyAI-LDN/task-specific-datasets. Their
`category` column stands in for the person who labels.
"""

import sys

import pandas as pd

import domsweep

train, test = (pd.read_csv(file) for file in sys.argv[1:3])
intents = train.category.unique()[:10]
pool = train[train.category.isin(intents)].rename(columns={"category": "truth"})
test = test[test.category.isin(intents)]
sources = {"questions": pool}

# Two rounds of 40 labels, starting from none.
labelled = None
for _ in range(2):
    rows = domsweep.select(sources=sources, budget=40, labelled=labelled, out="out/banking")
    labelled = rows.assign(label=rows.truth)

domsweep.train(sources=sources, labelled=labelled, out="out/banking")
answers = domsweep.predict("out/banking/model", test)
print(f"Accuracy: {(answers.prediction == answers.category).mean():.1%}")
