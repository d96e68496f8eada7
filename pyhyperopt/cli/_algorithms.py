"""`pyhyperopt algorithms`."""

from argparse import Namespace

from pyhyperopt._search.registry import registry


def run(arguments: Namespace) -> int:
    for name, algorithm in registry().items():
        print(f"{name:<10}{algorithm.title}")
        for key, option in algorithm.options.items():
            setting = key if option.default is None else f"{key}={option.default}"
            print(f"{'':<12}{setting:<22} {option.meaning}")
    print("\nPut Q or O before a name, as in QCS, to search with quaternions or octonions.")
    return 0
