"""Generators that work through a learned code: autoencoders, a BiGAN and a diffusion model."""
