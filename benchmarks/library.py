"""The shipped references' jobs, their classes of like behaviour, and the jobs that matching is evaluated with."""

from benchmarks import inputs

# Fixed before any query was recorded.
CLASSES = {
    "counting": ("wordcount", "cooccurrence"),
    "sorting": ("terasort", "secondary-sort"),
    "regrouping": ("exim", "join"),
    "scanning": ("grep", "filter"),
    "clustering": ("kmeans",),
    "fanning out": ("index", "pagerank"),
    "streaming": ("streaming",),
}
CLASS_OF = {name: label for label, names in CLASSES.items() for name in names}
# The references' data has this seed, and no query's has.
SEED = 11
SECOND = {
    "wordcount": (inputs.text, "Second.WordCount"),
    "cooccurrence": (inputs.text, "Second.Cooccurrence"),
    "terasort": (inputs.rows, "Second.Sort"),
    "secondary-sort": (inputs.pairs, "Second.SecondarySort"),
    "exim": (inputs.mainlog, "Second.Exim"),
    "join": (inputs.orders, "Second.Join"),
    "grep": (inputs.text, "Second.Grep"),
    "filter": (inputs.mainlog, "Second.Filter"),
    "kmeans": (inputs.points, "Second.KMeans"),
    "index": (inputs.text, "Second.Index"),
    "pagerank": (inputs.graph, "Second.PageRank"),
    "streaming": (inputs.text, "last_words.py"),
}
UNLIKE = {
    name: (inputs.text, f"Unlike.{name}")
    for name in (
        *("Hashing", "Waiting", "Replicating", "Letters", "Markup"),
        *("Deflating", "HeavyReducer", "OneKey", "Suffixes", "Blobs"),
    )
}
