"""Pi: an extension of ours (`resources/pi-extension`) reports its turns, takes messages and asks for permission."""
