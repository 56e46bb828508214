<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Products;

/**
 * With no value, the attribute is emptied, or in a store view follows the default again.
 */
class NewValue
{
    /**
     * @param string $sku
     * @param string $code
     * @param string|null $value
     */
    public function __construct(
        private readonly string $sku,
        private readonly string $code,
        private readonly ?string $value = null,
    ) {
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return string */
    public function getCode(): string
    {
        return $this->code;
    }

    /** @return string|null */
    public function getValue(): ?string
    {
        return $this->value;
    }
}
