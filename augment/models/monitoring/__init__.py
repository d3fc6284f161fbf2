"""From verdicts on windows to what a planner needs: timelines, events and the report."""
