"""What Footfall builds itself: the creature, obstacle courses and a studio for pictures."""
