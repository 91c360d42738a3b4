//! Words by which a prompt can ask for a stricter check. None of them is needed: a prompt without them gets the default
//! for the place of the edit, and the author is shown the choice.

#[derive(Clone, Copy)]
pub enum Vocabulary {
    /// Where among its siblings something goes.
    Placing,
    /// The size or position of a shape.
    Shaping,
    /// A day that is counted from today.
    Days,
    /// A copy that is to be kept.
    Copies,
}

impl Vocabulary {
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let all = match self {
            Self::Placing => {
                "end last final first top bottom start beginning position second third fourth fifth append prepend \
                 order front sort sorted reorder reverse alphabetical alphabetically swap \
                 ende anfang letzte letzten letzter letztes erste ersten erster erstes oben unten reihenfolge \
                 fin début dernier dernière premier première haut bas ordre \
                 último última primero primera principio orden ultimo ultima primo prima"
            }
            Self::Shaping => {
                "move drag resize width wide wider height high tall taller align centre center centred centered rotate \
                 scale position larger smaller bigger left right flip \
                 verschiebe breiter höher größer kleiner links rechts déplace largeur hauteur gauche droite \
                 mueve ancho izquierda derecha"
            }
            Self::Days => {
                "today tomorrow yesterday date due day days week weeks monday tuesday wednesday thursday friday \
                 saturday sunday heute morgen gestern datum aujourd demain hier hoy mañana ayer fecha"
            }
            Self::Copies => "backup backups copy sicherung sicherungskopie kopie sauvegarde copie copia respaldo",
        };
        all.split_whitespace()
    }
}
