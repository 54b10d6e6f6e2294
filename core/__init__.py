"""All the mathematics. Imports numpy and never bpy."""
