"""From bytes to table batches, lines, trees and arrays. Nothing here knows of tolerances."""
