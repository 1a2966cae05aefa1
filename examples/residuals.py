def residuals(targets, predictions):
    errors = []
    for i in range(len(targets)):
        errors.append(predictions[i] - targets[i])
    return errors
