"""What two people do after a restore or a jump of the clock, before play goes on."""
