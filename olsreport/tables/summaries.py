def find_summaries(survey, labels, decimal, group):
    return []
