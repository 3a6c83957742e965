"""`simkit handicap`: what help makes two entrants even?"""
