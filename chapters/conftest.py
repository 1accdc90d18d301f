import os


def pytest_configure(config):
    # nbval compares what a cell prints, and a progress bar never repeats itself.
    if config.getoption("nbval") or config.getoption("nbval_lax"):
        os.environ["TQDM_DISABLE"] = "1"
