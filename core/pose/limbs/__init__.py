"""From hips and feet to bent legs."""
