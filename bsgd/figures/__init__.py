"""The paper's Figures 1-4, for the chapters and for `bsgd figures` alike."""
