<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Prices;

use Magento\Catalog\Model\Product;
use Storehand\Companion\Api\Data\Prices\Choice;
use Storehand\Companion\Api\Data\Prices\Option;

/**
 * What a shopper chooses within one product, and pays for on top of its own price.
 */
class Options
{
    public function __construct(private readonly UnitPrices $prices)
    {
    }

    /** @return Option[] */
    public function of(Product $product, float $qty): array
    {
        return match ($product->getTypeId()) {
            'bundle' => $this->ofBundle($product, $qty),
            'downloadable' => $product->getLinksPurchasedSeparately() ? [$this->links($product)] : [],
            default => [],
        };
    }

    private function ofBundle(Product $bundle, float $qty): array
    {
        $type = $bundle->getTypeInstance();
        $choices = [];
        foreach ($type->getSelectionsCollection($type->getOptionsIds($bundle), $bundle) as $part) {
            $part->setStoreId($bundle->getStoreId())->setCustomerGroupId($bundle->getCustomerGroupId());
            $choices[$part->getOptionId()][] = $this->choice($bundle, $part, $qty);
        }
        $options = [];
        foreach ($type->getOptionsCollection($bundle) as $option) {
            $options[] = new Option(
                title: (string) ($option->getTitle() ?? $option->getDefaultTitle()),
                required: (bool) $option->getRequired(),
                multiple: $option->isMultiSelection(),
                choices: $choices[$option->getId()] ?? [],
            );
        }
        return $options;
    }

    private function choice(Product $bundle, Product $part, float $qty): Choice
    {
        $each = (float) $part->getSelectionQty() ?: 1.0;
        $price = (float) $bundle->getPriceModel()->getSelectionFinalTotalPrice($bundle, $part, $qty, $each, false);
        if ($bundle->getPriceType()) {
            // At a fixed price, a part adds an amount or a percentage, whatever it costs by itself.
            $surcharge = (float) $part->getSelectionPriceValue();
            $regular = $part->getSelectionPriceType() ? $bundle->getPrice() * $surcharge / 100 : $surcharge;
            $salable = $this->prices->isSalable($part);
            $item = $this->prices->plain($part->getSku(), (string) $part->getName(), $salable, $price, $regular);
        } else {
            $item = $this->prices->of($part, $qty * $each, $price);
        }
        return new Choice($item, $each, (bool) $part->getIsDefault());
    }

    private function links(Product $product): Option
    {
        $choices = [];
        foreach ($product->getTypeInstance()->getLinks($product) as $link) {
            $price = (float) $link->getPrice();
            $item = $this->prices->plain($product->getSku(), (string) $link->getTitle(), true, $price, $price);
            $choices[] = new Choice($item, 1, false);
        }
        return new Option((string) ($product->getLinksTitle() ?: 'Links'), true, true, $choices);
    }
}
