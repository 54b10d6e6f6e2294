"""From a clip's poses to the channels that are keyed, on plain bones or on a rig's controls."""
