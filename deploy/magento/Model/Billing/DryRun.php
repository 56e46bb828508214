<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Billing;

use Magento\Sales\Api\Data\CreditmemoCreationArgumentsInterface;
use Magento\Sales\Api\InvoiceRepositoryInterface;
use Magento\Sales\Api\OrderRepositoryInterface;
use Magento\Sales\Model\AbstractModel;
use Magento\Sales\Model\Order\CreditmemoDocumentFactory;
use Magento\Sales\Model\Order\InvoiceDocumentFactory;
use Magento\Sales\Model\Order\Validation\InvoiceOrderInterface;
use Magento\Sales\Model\Order\Validation\RefundInvoiceInterface;
use Magento\Sales\Model\Order\Validation\RefundOrderInterface;
use Magento\Sales\Model\ValidatorResultInterface;
use Storehand\Companion\Api\BillingDryRunInterface;
use Storehand\Companion\Api\Data\Billing\Totals;

/**
 * Magento's own services build a document, validate it, pay and save. These are the first two steps.
 *
 * A document gets its number only when it is saved.
 */
class DryRun implements BillingDryRunInterface
{
    private const STORED_DECIMALS = 4;

    public function __construct(
        private readonly OrderRepositoryInterface $orders,
        private readonly InvoiceRepositoryInterface $invoices,
        private readonly InvoiceDocumentFactory $invoiceFactory,
        private readonly CreditmemoDocumentFactory $creditmemoFactory,
        private readonly InvoiceOrderInterface $invoiceValidator,
        private readonly RefundOrderInterface $orderRefundValidator,
        private readonly RefundInvoiceInterface $invoiceRefundValidator,
    ) {
    }

    public function invoice(int $orderId, bool $capture = false, array $items = []): Totals
    {
        $order = $this->orders->get($orderId);
        $invoice = $this->invoiceFactory->create($order, $items);
        return $this->totals($invoice, $this->invoiceValidator->validate($order, $invoice, $capture, $items));
    }

    public function refundOrder(
        int $orderId,
        array $items = [],
        ?CreditmemoCreationArgumentsInterface $arguments = null
    ): Totals {
        $order = $this->orders->get($orderId);
        $memo = $this->creditmemoFactory->createFromOrder($order, $items, null, false, $arguments);
        $verdict = $this->orderRefundValidator->validate($order, $memo, $items, false, false, null, $arguments);
        return $this->totals($memo, $verdict);
    }

    public function refundInvoice(
        int $invoiceId,
        array $items = [],
        bool $isOnline = false,
        ?CreditmemoCreationArgumentsInterface $arguments = null
    ): Totals {
        $invoice = $this->invoices->get($invoiceId);
        $order = $this->orders->get($invoice->getOrderId());
        $memo = $this->creditmemoFactory->createFromInvoice($invoice, $items, null, false, $arguments);
        $verdict = $this->invoiceRefundValidator
            ->validate($invoice, $order, $memo, $items, $isOnline, false, false, null, $arguments);
        return $this->totals($memo, $verdict);
    }

    private function totals(AbstractModel $document, ValidatorResultInterface $verdict): Totals
    {
        $amount = fn (string $column): float => round((float) $document->getData($column), self::STORED_DECIMALS);
        return new Totals(
            baseSubtotal: $amount('base_subtotal'),
            baseDiscountAmount: $amount('base_discount_amount'),
            baseShippingAmount: $amount('base_shipping_amount'),
            baseTaxAmount: $amount('base_tax_amount'),
            baseAdjustmentPositive: $amount('base_adjustment_positive'),
            baseAdjustmentNegative: $amount('base_adjustment_negative'),
            baseGrandTotal: $amount('base_grand_total'),
            grandTotal: $amount('grand_total'),
            objections: array_values(array_unique(array_map('strval', $verdict->getMessages()))),
        );
    }
}
