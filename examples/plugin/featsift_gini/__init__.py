"""An example featsift plugin: a selector, a sensitivity and a distance."""
