/** libburnish as a JCA provider. */
module burnish.jca {
    exports burnish.jca;

    provides java.security.Provider with
            burnish.jca.BurnishProvider;
}
