def save_comparison(*a, **k):
    pass
