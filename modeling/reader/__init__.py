"""The learned model, which says what each sentence of a review tells its venue."""
