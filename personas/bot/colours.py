"""A tank's colours show its role."""

from personas.roles import Role

# Body, turret and bullets.
ROLE_COLOURS = {
    Role.TANK: ("#3572C6", "#1F4478", "#A9CBFF"),
    Role.SUPPORT: ("#2E9E6B", "#1B5E40", "#A6F0CE"),
    Role.DAMAGE: ("#D2492F", "#7E2C1C", "#FFB9AA"),
    Role.UTILITY: ("#9159C9", "#573579", "#DDBFFF"),
    None: ("#8A9099", "#53565C", "#F0F0F0"),
}
