"""Long answers as DuReader's annotators wrote them: runs of sentences, chosen by a ranker."""
