"""What every part needs: documents, errors, files, progress, labels and settings."""
