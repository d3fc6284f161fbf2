"""Signal processing on arrays: spectra, envelopes, condition indicators, fault frequencies and resampling."""
